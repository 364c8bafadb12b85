// The view as the fragment of the address, so that reloading, Back, Forward and a link restore it.

const AMEND_MS = 120; // browsers refuse a change of the address at every frame

const address = {
  /** Each has `save()`, which gives its state by name, and `restore(parameters)`. */
  parts: [],
  /** The form whose typing made the present entry of the history, if any did. */
  typingIn: undefined,

  get fragment() {
    const entries = this.parts.flatMap((part) => Object.entries(part.save()));
    return `#${new URLSearchParams(entries.filter(([, value]) => value !== undefined))}`;
  },

  get link() {
    return new URL(this.fragment, location.href).href;
  },

  /** Make the view a new entry of the history. */
  push() {
    this.flush();
    this.typingIn = undefined;
    if (this.fragment !== location.hash) this.write("pushState", this.fragment);
  },

  /** Keep the view in the present entry. The first key typed in a `form` makes a new one. */
  amend(form) {
    if (form && form !== this.typingIn) this.push();
    this.typingIn = form;
    this.pending = this.fragment;
    this.timer ??= setTimeout(() => this.flush(), AMEND_MS);
  },

  flush() {
    if (this.pending) this.write("replaceState", this.pending);
    clearTimeout(this.timer);
    this.pending = this.timer = undefined;
  },

  write(method, fragment) {
    // A preview in a sandboxed frame has no address of its own.
    if (window === window.top) history[method](null, "", fragment);
  },

  restore() {
    this.pending = this.typingIn = undefined;
    const parameters = new URLSearchParams(location.hash.slice(1));
    for (const part of this.parts) part.restore(parameters);
  },
};

/** What a map tells the address. */
const keepingRegion = (pick) => ({ pick, pan: () => address.amend(), leap: () => address.push() });

/** A parameter as an index below `count`, or else undefined. */
function indexIn(text, count) {
  return /^\d+$/.test(text) && Number(text) < count ? Number(text) : undefined;
}
