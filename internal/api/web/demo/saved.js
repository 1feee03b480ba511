// What the visitor has picked and typed. It outlasts a reload and a visit to another page, and each browser tab has its own.

const key = "homefeed-demo";

/** {member, language, draft, attempt}, each undefined until it is saved. */
export const saved = JSON.parse(sessionStorage.getItem(key)) ?? {};

/** Changes some of the saved values. */
export function save(values) {
  sessionStorage.setItem(key, JSON.stringify(Object.assign(saved, values)));
}
