// The order in which lives are listed. The API gives a creator's lives by id, so all of them are read and then sorted.
import { readPages } from "./api.js";

/** The selection of one page of lives, on a Creator or the Viewer. It needs the variable $after. */
export const livesField = "liveRooms(first: 100, after: $after) { nodes { id title beginAt isOnAir } pageInfo { hasNextPage endCursor } }";

/** Compares two lives or rows of the schedule, so that one that is on air comes first. */
export const onAirFirst = (a, b) => b.isOnAir - a.isOnAir;

/** Returns the lives of every page that readPage(after) gives: those on air, and then the others, each by their start. */
export async function readLives(readPage) {
  const { nodes } = await readPages(Infinity, readPage);
  return nodes.sort((a, b) => onAirFirst(a, b) || Date.parse(a.beginAt) - Date.parse(b.beginAt));
}
