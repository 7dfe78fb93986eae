import { statSync } from "node:fs";
import Sqlite from "better-sqlite3";
import { makeRepository } from "../e2e/support/command.ts";
import type { Home } from "../e2e/support/home.ts";
import type { ScriptedModel } from "../e2e/support/model.ts";
import { ownAgent, zcodeStore } from "../e2e/support/own-sessions.ts";
import { bash, edit, read, say, think } from "../e2e/support/script.ts";

const english = `the a of to and in is that it for with this on not be we should now then when after before because but
  test file function error value type request response cache index query build branch commit merge module import export
  config server client token parser schema retry timeout buffer stream worker queue layout render state update delete
  fails passes returns throws calls reads writes checks handles missing empty invalid slow large nested shared stale
  migration session payment invoice checkout customer password upload thumbnail locale permission transaction`.split(
  /\s+/,
);
const chinese =
  `的 了 是 在 我们 这个 需要 可以 已经 然后 因为 但是 修改 测试 文件 函数 错误 数据库 缓存 接口 配置 用户 登录
  请求 响应 超时 重试 并发 性能 优化 索引 查询 分支 合并 提交 部署 日志 权限 订单 支付 页面 组件 状态 依赖 问题`.split(
    /\s+/,
  );

/** Each occurs in one message only, of the oldest session. */
export const needles = { word: "quixotically", chinese: "麒麟", identifier: "reconcileLedgerSnapshot" };

function textSource(seed: number) {
  const random = () => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32;
  const between = (low: number, high: number) => low + Math.floor(random() * (high - low + 1));
  // A few words are very common and most are rare, as in real text.
  const pick = (words: string[]) => words[Math.floor(random() ** 3 * words.length)];
  const coin = (first: number, last: number, length: number) =>
    String.fromCharCode(...Array.from({ length }, () => between(first, last)));
  const words = [...english, ...Array.from({ length: 8000 }, () => coin(0x61, 0x7a, between(3, 9)))];
  const hanWords = [...chinese, ...Array.from({ length: 4000 }, () => coin(0x4e00, 0x5a00, 2))];
  const word = () => pick(random() < 0.7 ? english : words);
  const name = () => word() + word().replace(/^./, (letter) => letter.toUpperCase());
  const run = (count: number, make: () => string, gap: string) => Array.from({ length: count }, make).join(gap);
  const code = () => `  const ${name()} = await ${name()}(${word()}_${word()}, ${between(0, 9999)});\n`;
  const sentence = (isChinese: boolean) =>
    isChinese
      ? `${run(between(5, 16), () => pick(random() < 0.6 ? chinese : hanWords), "")} \`${name()}\`。`
      : `${run(between(6, 20), word, " ")} \`${name()}\`. `;
  const prose = (sentences: number, isChinese: boolean) => run(sentences, () => sentence(isChinese), "");
  const listing = run(40_000, code, "");
  const output = (length: number) => listing.slice(between(0, listing.length - length)).slice(0, length);
  return { random, between, prose, code: (lines: number) => run(lines, code, ""), output };
}

/**
 * Fills the home's ZCode store with copies of rows that the real ZCode has just written there, under new ids and with
 * varied text. The default has about 85,000 messages and 315,000 parts in 1.7 GB, like a heavy user's store.
 */
export async function generateZCodeStore(
  home: Home,
  model: ScriptedModel,
  { sessions = 2000, projects = 20, longestOutput = 100_000 } = {},
) {
  const folders = Array.from({ length: projects }, (_, n) => makeRepository(home, `project-${n}`, { "a.ts": "1\n" }));
  const step = (call) => [think("Thought."), say("Words."), call];
  const replies = [step(read("a.ts")), step(bash("echo printed")), step(edit("a.ts", "1", "2"))];
  const zcode = await ownAgent(home, "zcode");
  await zcode.converse(folders[0], [model.on("Make a sample", ...replies, [think("Thought."), say("Answer.")])]);
  await zcode.dispose();

  const path = zcodeStore(home);
  const db = new Sqlite(path);
  const parsed = (sql: string, ...values) =>
    db
      .prepare(sql)
      .all(...values)
      .map((row) => ({ ...row, data: JSON.parse(row.data) }));
  const sample = db.prepare("SELECT * FROM session").get();
  const [prompt, reading, running, editing, answer] = parsed("SELECT * FROM message ORDER BY sequence")
    .filter(({ data }) => data.semantics.uiVisibility === "visible" && data.semantics.kind !== "timeline_event")
    .map((row) => ({ row, parts: parsed("SELECT * FROM part WHERE message_id = ? ORDER BY sequence", row.id) }));
  db.exec("PRAGMA synchronous = OFF; DELETE FROM session");
  const inserter = (table: string, row: object) => {
    const statement = db.prepare(`INSERT INTO ${table} VALUES (${Object.keys(row).map((column) => `@${column}`)})`);
    return (values) => statement.run({ ...values, data: JSON.stringify(values.data) });
  };
  const addSession = inserter("session", sample);
  const addMessage = inserter("message", prompt.row);
  const addPart = inserter("part", prompt.parts[0]);
  const { random, between, prose, code, output } = textSource(1);
  const counts = { sessions, messages: 0, parts: 0 };

  /** The part with new content, or nothing where a real answer often has none. */
  function vary(part, template, isChinese: boolean) {
    if (part.type === "reasoning") return random() < 0.6 && { ...part, text: prose(between(2, 30), false) };
    if (part.type === "text" && template === prompt) return { ...part, text: prose(between(1, 5), isChinese) };
    if (part.type === "text" && template === answer)
      return { ...part, text: `${prose(between(3, 24), isChinese)}\n\n\`\`\`ts\n${code(between(1, 16))}\`\`\`` };
    if (part.type === "text") return random() < 0.68 && { ...part, text: prose(between(1, 4), isChinese) };
    if (part.type !== "tool") return part;
    const state = structuredClone(part.state);
    if (template === editing)
      state.metadata.display.structuredPatch[0].lines = code(between(2, 60)).replace(/^/gm, "+").split("\n");
    else state.output = output(Math.floor(500 + random() ** 3 * longestOutput));
    return { ...part, state };
  }

  const addOne = db.transaction((number: number) => {
    const id = `sess_generated_${number}`;
    const isChinese = random() < 0.4;
    let time = sample.time_created - (sessions - number) * 3_600_000;
    const folder = folders[Math.floor(random() ** 2 * projects)];
    const title = prose(1, isChinese).slice(0, 50);
    addSession({
      ...sample,
      id,
      slug: id,
      title,
      directory: folder,
      path: folder,
      time_created: time,
      time_updated: time,
    });
    let sequence = 0;
    // Most sessions are short, and a few are very long.
    for (let turn = number % 100 === 99 ? 100 : 1 + Math.floor(random() ** 2 * 13.9); turn > 0; turn--) {
      const steps = Array.from(
        { length: between(0, 10) },
        () => [reading, reading, running, running, editing][between(0, 4)],
      );
      for (const template of [prompt, ...steps, answer]) {
        const messageId = `msg_generated_${counts.messages++}`;
        const times = { session_id: id, time_created: time, time_updated: (time += 3000) };
        const data = {
          ...template.row.data,
          anchor: { turnId: `${id}_${turn}` },
          time: { created: times.time_created, completed: time },
        };
        addMessage({ ...template.row, ...times, id: messageId, sequence: sequence++, data });
        for (const part of template.parts) {
          const varied = vary(part.data, template, isChinese);
          if (varied && counts.parts === 0) varied.text += Object.values(needles).join(" ");
          if (varied)
            addPart({ ...part, ...times, id: `part_generated_${counts.parts++}`, message_id: messageId, data: varied });
        }
      }
    }
  });
  for (let number = 0; number < sessions; number++) addOne(number);
  db.close();
  return { ...counts, path, folders, bytes: statSync(path).size };
}
