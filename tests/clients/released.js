import { buildSchema, findBreakingChanges } from "graphql";

/** The schema that clients have been promised. */
export const releasedFile = new URL("released.graphql", import.meta.url);

/** Describes each way in which a schema would break a client written for the released one. */
export function breakingChanges(releasedText, schema) {
  return findBreakingChanges(buildSchema(releasedText), schema).map(({ description }) => description);
}
