"""The logistic and exponential functions for gradients, and an exact form for reporting losses."""

import math

import numpy as np

from wordvane.engine.runtime.simd import Register, clip, fma, splat
from wordvane.system.jit import helper, inlined


@inlined
def sigmoid(x: Register) -> Register:
    """From the [5/4] Padé form of tanh; off by less than 0.001."""
    t = clip(x * splat(0.5), splat(-3.6), splat(3.6))
    s = t * t
    top = t * fma(s + splat(105.0), s, splat(945.0))
    bottom = fma(fma(splat(15.0), s, splat(420.0)), s, splat(945.0))
    return fma(top / bottom, splat(0.5), splat(0.5))


@inlined
def exponential(x: Register) -> Register:
    """exp(x / 256) by Taylor's series, squared eight times; off by under 0.01% within ±60.

    It saturates at exp(75), so that a softmax's sum stays finite. A word that always follows some
    context, as a sentence's end does on short lines, can earn such a score without any divergence.
    """
    t = clip(x, splat(-60.0), splat(75.0)) * splat(1 / 256)
    power = fma(fma(t, splat(1 / 120), splat(1 / 24)), t, splat(1 / 6))
    power = fma(fma(fma(power, t, splat(0.5)), t, splat(1.0)), t, splat(1.0))
    for _ in range(8):
        power = power * power
    return power


@helper
def softplus(score: float) -> float:
    """-log σ(-score), in float64. NaN stays NaN."""
    x = np.float64(score)
    return 0.5 * (x + abs(x)) + math.log1p(math.exp(-abs(x)))
