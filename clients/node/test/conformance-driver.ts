// This client's driver for tests/conformance, whose README says what a driver does.
import { createInterface } from "node:readline";
import { CaromError, connect, type Client, type World } from "carom-client";

const sweepOf = (kind: string, id: number) =>
  [[id], { deltas: [1, 0], apply: kind === "apply" }] as const;

async function inBatch(world: World, kind: string, id: number): Promise<number> {
  const batch = world.batch();
  if (kind === "query") batch.query({ id });
  else if (kind === "remove") batch.remove(id);
  else batch.sweepMany(...sweepOf(kind, id));
  await batch.run();
  return id;
}

async function call(world: World, kind: string, id: number): Promise<number> {
  if (kind.startsWith("batch:")) return inBatch(world, kind.slice("batch:".length), id);
  if (kind === "query") return (await world.query({ id }))[0];
  if (kind === "remove") return world.remove(id);
  if (kind === "sweep" || kind === "apply") {
    return (await world.sweepMany(...sweepOf(kind, id))).ids[0];
  }
  await world.create({ history: id, ...(kind === "copy" ? { from: "level" } : {}) });
  return id;
}

function failure(error: unknown): string {
  if (!(error instanceof CaromError)) throw error;
  return error.code + (error.outcomeUnknown ? "?" : "");
}

let client: Client | undefined;
for await (const line of createInterface({ input: process.stdin })) {
  const words = line.trim().split(" ");
  if (words[0] === "connect") {
    await client?.close();
    try {
      client = await connect(words[1], { timeout: Number(words[2]), token: words[3] });
      console.log("ok");
    } catch (error) {
      console.log(failure(error));
    }
  } else if (client) {
    const outcomes: Promise<string>[] = [];
    for (let at = 0; at < words.length; at += 3) {
      const world = client.world(words[at + 1]);
      outcomes.push(call(world, words[at], Number(words[at + 2])).then(String, failure));
    }
    console.log((await Promise.all(outcomes)).join(" "));
  }
}
await client?.close();
