// Each type of news, with its label, the chip that filters for it, and the kind of page that its targetId opens.
import { say } from "./phrases.js";

export const newsTypes = {
  COMMUNITY_POST: { label: () => say.post, chip: () => say.posts, page: "post" },
  AUDIO_CONTENT: { label: () => say.audio, chip: () => say.audio, page: "audio" },
  PHOTO_CONTENT: { label: () => say.album, chip: () => say.albums, page: "photo" },
  CREATOR_RANKING: { label: () => say.ranking, chip: () => say.charts, page: "creator" },
  CONTENT_RANKING: { label: () => say.audioChart, chip: () => say.charts, page: "audio" },
};
