// What the example prints when it is ready.

/** Returns commands to try, with tokens from the demo. */
export async function welcome(gatewayUrl, homefeedUrl) {
  const { members, creators } = await (await fetch(new URL("/demo/personas", homefeedUrl))).json();
  const [member] = members;
  const [creator] = creators;
  const as = (token) => `curl ${gatewayUrl} -H "Authorization: Bearer $${token}"`;

  return `homefeed's demo and a subgraph of likes are behind Hive Gateway. Ctrl-C stops them, and nothing is kept.

  Gateway    ${gatewayUrl}
  homefeed   ${homefeedUrl}

Try these in another terminal, in the repository's folder.

  MEMBER=${member.token}
  CREATOR=${creator.token}

The home screen. Each post has likedByMe:

  ${as("MEMBER")} -G --data-urlencode query@examples/gateway/home.graphql

Like a post, and run the home query again:

  ${as("MEMBER")} -d 'query=mutation { postLike(id: 1) { likedByMe creator { nickname } } }'

Watch the news in the background, and publish a post:

  ${as("MEMBER")} -sN -H 'Accept: text/event-stream' -G --data-urlencode query@examples/gateway/changes.graphql &
  ${as("CREATOR")} -d 'query=mutation { postCreate(input: { text: "Hello through the gateway" }) { post { id } } }'
`;
}
