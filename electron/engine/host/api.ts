import { createORPCClient } from "@orpc/client";
import { RPCLink } from "@orpc/client/message-port";
import type { Api } from "#shared/api/contract.ts";
import { type Port, toClientPort } from "#shared/api/control.ts";
import { wireOptions } from "#shared/api/wire.ts";

export function toApi(port: Port): Api {
  return createORPCClient(new RPCLink({ port: toClientPort(port), ...wireOptions }));
}
