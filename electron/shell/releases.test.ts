import { once } from "node:events";
import { createServer } from "node:http";
import { expect, test } from "vitest";
import { newerRelease } from "./releases.ts";

test("only a later version with an https page is offered, and a failure is silent", async () => {
  let body = "";
  const server = createServer((_, response) => response.end(body));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const address = `http://127.0.0.1:${server.address().port}/`;
  const offered = (tag_name: string, html_url = "https://example.com/") => {
    body = JSON.stringify({ tag_name, html_url });
    return newerRelease(address, "0.9.1");
  };
  expect(await offered("v0.10.0")).toEqual({ version: "0.10.0", page: "https://example.com/" });
  for (const tag of ["v0.9.1", "0.9.0", "v1.0.0-beta", "nightly"]) expect(await offered(tag), tag).toBeNull();
  expect(await offered("v1.0.0", "file:///nothing")).toBeNull();
  body = "<html>Sign in to this network</html>";
  expect(await newerRelease(address, "0.9.1")).toBeNull();
  server.close().closeAllConnections();
  expect(await newerRelease(address, "0.9.1")).toBeNull();
});
