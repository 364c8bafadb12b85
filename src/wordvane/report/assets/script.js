{#- The page's one script. A module may use those above it. -#}
"use strict";
{% for name in [
  "spelling", "words", "space", "groups", "paper", "camera", "gestures", "map", "address",
  "elements", "picture", "word_explorer", "document_explorer", "page",
] %}
{% include "script/" ~ name ~ ".js" %}

{% endfor %}
