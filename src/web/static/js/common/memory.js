// What a tab keeps through a reload, and on the way back from another view.

export function recall(name) {
  return JSON.parse(sessionStorage.getItem(name));
}

export function remember(name, value) {
  sessionStorage.setItem(name, JSON.stringify(value ?? null));
}
