// The team's own subgraph. It adds Post.likedByMe, and keeps the likes in memory.
import { buildSubgraphSchema } from "@apollo/subgraph";
import { GraphQLError, parse } from "graphql";
import { createYoga } from "graphql-yoga";

export const typeDefs = parse(`
  extend schema @link(url: "https://specs.apollo.dev/federation/v2.3", import: ["@key"])

  type Post @key(fields: "id") {
    id: ID!
    "Whether the viewer likes it. It is nullable, so that the news still shows while this subgraph is down."
    likedByMe: Boolean
  }

  type Mutation {
    "Likes a post. Null if the viewer may not see it. The gateway asks homefeed for the post's other fields."
    postLike(id: ID!): Post
  }
`);

const likes = new Set();
const keyOf = (memberId, postId) => `${memberId}:${postId}`;

const resolvers = {
  Post: {
    likedByMe: (post, _, { viewer }) => likes.has(keyOf(viewer?.id, post.id)),
  },
  Mutation: {
    async postLike(_, { id }, { viewer, askHomefeed }) {
      const { post } = await askHomefeed("query ($id: ID!) { post(id: $id) { id } }", { id });
      if (post) likes.add(keyOf(viewer.id, post.id));
      return post;
    },
  },
};

async function contextOf(request, homefeedUrl) {
  async function askHomefeed(query, variables) {
    const headers = { authorization: request.headers.get("authorization") ?? "", "content-type": "application/json" };
    const response = await fetch(homefeedUrl, { method: "POST", headers, body: JSON.stringify({ query, variables }) });
    const { data, errors } = await response.json();
    if (errors) throw new GraphQLError(errors[0].message, { extensions: errors[0].extensions });
    return data;
  }

  // The demo keeps its signing key to itself, so this asks whose the token is. A real subgraph would verify the token.
  const { viewer } = await askHomefeed("{ viewer { id } }");
  return { viewer, askHomefeed };
}

/** Returns the subgraph's request handler. */
export function createLikes(homefeedUrl) {
  return createYoga({
    schema: buildSubgraphSchema({ typeDefs, resolvers }),
    context: ({ request }) => contextOf(request, homefeedUrl),
    cors: false,
    graphiql: false,
    landingPage: false,
  });
}
