import { z } from "zod";

// The events that the plugin passes on.

const event = <Type extends string, Shape extends z.ZodRawShape>(
  type: Type,
  shape: Shape,
): z.ZodObject<{ type: z.ZodLiteral<Type>; sessionID: z.ZodString } & Shape> =>
  z.object({ type: z.literal(type), sessionID: z.string(), ...shape });

const part = z.discriminatedUnion("type", [
  z.object({ type: z.literal("text"), id: z.string(), text: z.string(), time: z.object({ end: z.number() }) }),
  z.object({
    type: z.literal("tool"),
    callID: z.string(),
    state: z.object({
      status: z.enum(["pending", "running", "completed", "error"]),
      input: z.unknown(),
      output: z.string().optional(),
      error: z.string().optional(),
      metadata: z
        .object({ sessionId: z.string(), output: z.string(), exit: z.number().nullable() })
        .partial()
        .optional(),
    }),
  }),
  z.object({
    type: z.literal("step-finish"),
    reason: z.string(),
    cost: z.number(),
    tokens: z.object({
      input: z.number(),
      output: z.number(),
      reasoning: z.number(),
      cache: z.object({ read: z.number(), write: z.number() }),
    }),
  }),
]);

const question = z.object({
  question: z.string(),
  header: z.string(),
  multiple: z.boolean().default(false),
  options: z.array(z.object({ label: z.string(), description: z.string() })),
});

export const busEvent = z.discriminatedUnion("type", [
  event("session.created", { info: z.object({ parentID: z.string() }) }),
  event("session.updated", { info: z.object({ title: z.string() }) }),
  event("session.status", {
    status: z.object({ type: z.string(), attempt: z.number().default(1), message: z.string().default("") }),
  }),
  event("session.error", {
    error: z.object({
      name: z.literal("APIError"),
      data: z.object({ message: z.string(), statusCode: z.number().optional() }),
    }),
  }),
  event("session.compacted", {}),
  event("message.updated", { info: z.object({ id: z.string(), summary: z.boolean().optional() }) }),
  event("message.part.updated", { part }),
  event("todo.updated", { todos: z.array(z.object({ content: z.string(), status: z.string() })) }),
  event("tool.called", { callID: z.string(), tool: z.string(), args: z.unknown(), verdictFile: z.string().optional() }),
  event("permission.asked", {
    id: z.string(),
    permission: z.string(),
    metadata: z.unknown(),
    tool: z.object({ callID: z.string() }).optional(),
  }),
  event("question.asked", { id: z.string(), questions: z.array(question) }),
]);

export type BusEvent = z.infer<typeof busEvent>;
export type Part = z.infer<typeof part>;
