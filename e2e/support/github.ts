import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { gitIn } from "./command.ts";
import type { Home } from "./home.ts";

/** The one host to which gh speaks plain HTTP. */
const host = "github.localhost";
const token = "dummy-token";

/** As much of GitHub as the real gh needs for pull requests. As its proxy, this gets whatever gh would send anywhere. */
export async function startGitHub() {
  const repository = {
    id: "R1",
    name: "shop",
    owner: { login: "acme" },
    viewerPermission: "WRITE",
    defaultBranchRef: { name: "main" },
  };

  function answer({ query, variables }) {
    if (query.includes("createPullRequest")) {
      const { input } = variables;
      const number = github.pulls.length + 1;
      const url = `http://${host}/acme/shop/pull/${number}`;
      const head = { headRepositoryOwner: repository.owner, isCrossRepository: false };
      github.pulls.push({ ...input, ...head, id: `P${number}`, number, url, state: "OPEN", isDraft: !!input.draft });
      return { createPullRequest: { pullRequest: github.pulls.at(-1) } };
    }
    if (query.includes("pullRequests(")) {
      const commit = { statusCheckRollup: { contexts: { nodes: github.checks, pageInfo: { hasNextPage: false } } } };
      const nodes = github.pulls
        .filter((pull) => pull.headRefName === variables.headRefName)
        .filter((pull) => variables.states?.includes(pull.state) ?? true)
        .map((pull) => ({ ...pull, statusCheckRollup: { nodes: [{ commit }] } }));
      return { repository: { pullRequests: { nodes }, defaultBranchRef: repository.defaultBranchRef } };
    }
    return query.includes("repo_000") ? { viewer: repository.owner, repo_000: repository } : { repository };
  }

  const server = createServer(async (request, response) => {
    const send = (status: number, body: object) =>
      void response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
    if (request.url !== `http://api.${host}/graphql`) return (github.strays.push(request.url), send(404, {}));
    if (!request.headers.authorization?.endsWith(token)) return send(401, { message: "Bad credentials" });
    send(200, { data: answer((await json(request)) as never) });
  });
  server.on("connect", (request, socket) => (github.strays.push(request.url), socket.destroy()));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const proxy = `http://127.0.0.1:${server.address().port}`;

  const github = {
    pulls: [],
    /** Those of every pull request, as GitHub's API has them. */
    checks: [],
    /** Requests for any other address. None is passed on. */
    strays: [],
    env: { GH_HOST: host, GH_TOKEN: token, HTTP_PROXY: proxy, HTTPS_PROXY: proxy, NO_PROXY: "127.0.0.1" },
    /** Gives the repository an `origin` that gh takes for GitHub's, and whose pushes go to the bare one returned. */
    addRemote(home: Home, root: string) {
      const bare = `${root}.git`;
      gitIn(home, home.root, "clone", "-q", "--bare", root, bare);
      gitIn(home, root, "remote", "add", "origin", `http://${host}/acme/shop.git`);
      gitIn(home, root, "remote", "set-url", "--push", "origin", bare);
      return bare;
    },
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
  return github;
}
