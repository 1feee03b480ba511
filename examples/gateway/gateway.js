// Hive Gateway, in front of homefeed and the team's own subgraph.
import { createGatewayRuntime } from "@graphql-hive/gateway-runtime";
import http from "@graphql-mesh/transport-http";
import { composeServices } from "@theguild/federation-composition";

/** Composes subgraphs, each a name, a url and typeDefs, and returns the gateway's request handler. */
export function createGateway(subgraphs) {
  const { supergraphSdl, errors } = composeServices(subgraphs);
  if (errors) throw new Error(`the subgraphs do not compose: ${errors.map(({ message }) => message).join("; ")}`);

  return createGatewayRuntime({
    supergraph: supergraphSdl,
    transports: { http }, // subscriptions use it too, as server-sent events
    propagateHeaders: {
      // homefeed decides what to show by the member's own token.
      fromClientToSubgraphs: ({ request }) => ({
        authorization: request.headers.get("authorization"),
        "accept-language": request.headers.get("accept-language"),
      }),
    },
    logging: "warn",
    cors: false,
    graphiql: false, // both pages would load their files from a CDN
    landingPage: false,
  });
}
