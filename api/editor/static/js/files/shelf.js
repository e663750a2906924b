// Files that this browser keeps from one visit to the next. Where it has no room, they last as long as the page.

const NAME = "compositor";

/** @type {Promise<IDBDatabase> | undefined} */
let database;

/** @type {<T>(request: IDBRequest<T>) => Promise<T>} */
const resultOf = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

/** @type {(mode: IDBTransactionMode, act: (store: IDBObjectStore) => IDBRequest) => Promise<Json>} */
async function using(mode, act) {
  try {
    database ??= resultOf(
      Object.assign(indexedDB.open(NAME), {
        onupgradeneeded: (/** @type {Json} */ { target }) => target.result.createObjectStore(NAME),
      }),
    );
    const transaction = (await database).transaction(NAME, mode);
    const request = act(transaction.objectStore(NAME));
    await new Promise((resolve) => Object.assign(transaction, { oncomplete: resolve, onabort: resolve }));
    return request.result;
  } catch {
    return undefined;
  }
}

/** @param {string} key */
export const unshelve = (key) => using("readonly", (store) => store.get(key));

/** Null removes it. @type {(key: string, value: Json) => Promise<unknown>} */
export const shelve = (key, value) =>
  using("readwrite", (store) => (value === null ? store.delete(key) : store.put(value, key)));
