// Small parts of the page. Users' text reaches it only as text nodes.

const byId = (id) => document.getElementById(id);
const withCommas = (number) => number.toLocaleString("en");

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

/** Text whose direction of writing does not disturb what is around it. */
const isolated = (text) => element("bdi", {}, text);

const textButton = (text, onclick) => element("button", { type: "button", onclick }, isolated(text));

function dot(color) {
  const node = element("i", color ? {} : { className: "off", title: "Not on the map" });
  node.style.background = color ?? "";
  return node;
}

/** List the [row, cosine] that were `found`. Pointing at one shows it on the map. */
function fillList(list, found, map, labels, choose) {
  list.replaceChildren(...found.map(([row, cosine]) => {
    const bar = element("span", { className: "bar" });
    bar.style.setProperty("--share", `${Math.max(cosine, 0) * 100}%`);
    const actions = {
      onclick: () => choose(row),
      onpointerenter: () => map.hover(row),
      onpointerleave: () => map.hover(undefined),
    };
    const parts = [dot(map.colors[map.groups[row]]), isolated(labels[row]), bar];
    return element("li", {}, element("button", actions, ...parts, element("small", {}, cosine.toFixed(3))));
  }));
  map.hover(undefined); // a button that is gone never hears the pointer leave
}

/** Run `change`. If that removes the focused button, the focus goes to the first one in `list`. */
function keepingFocus(list, change) {
  const focused = document.activeElement;
  change();
  if (!focused.isConnected) list.querySelector("button")?.focus({ preventScroll: true });
}

/** Press the one of `buttons` whose index is `chosen`, if any. */
function press(buttons, chosen) {
  [...buttons].forEach((button, i) => button.setAttribute("aria-pressed", i === chosen));
}

const TYPING_MS = 500;

/** Call `answer` at each key, and `settle` at Enter or a pause. It says if there was an answer. */
function onTyping(form, answer, settle) {
  let pause;
  form.oninput = () => {
    answer();
    address.amend(form);
    clearTimeout(pause);
    pause = setTimeout(() => {
      if (address.typingIn !== form) return; // something else was done meanwhile
      // An answer that was seen keeps its entry in the history, and further typing makes another.
      address.amend(settle() ? undefined : form);
    }, TYPING_MS);
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    answer();
    settle();
    if (address.typingIn === form) address.amend();
    else address.push();
  };
}
