// Turns times and counts into what a reader expects.

const dates = (options) => (time) => new Date(time).toLocaleString("en", options);

export const weekday = dates({ weekday: "short" });
export const dayOfMonth = dates({ day: "numeric" });
export const clockTime = dates({ hour: "numeric", minute: "2-digit" });
export const dayAndTime = (time) => `${weekday(time)} ${clockTime(time)}`;

/** "48 B", "13.0 kB" */
export const bytes = (size) => (size < 1000 ? `${size} B` : `${(size / 1000).toFixed(1)} kB`);

/** "1 comment", "1,204 chats" */
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
