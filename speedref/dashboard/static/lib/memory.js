// What this browser remembers. One that forbids storage remembers only until the page is closed.

function remembered(storage) {
  const held = {};
  const tried = (act) => {
    try {
      return act(window[storage]);
    } catch {
      return null;
    }
  };
  return {
    get: (key) => held[key] ?? tried((store) => store.getItem(`play-${key}`)) ?? "",
    set: (key, value) => ((held[key] = value), tried((store) => store.setItem(`play-${key}`, value))),
  };
}

export const choices = remembered("localStorage");
export const thisTab = remembered("sessionStorage");
