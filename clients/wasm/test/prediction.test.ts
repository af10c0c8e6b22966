// Plays the recipe of docs/prediction.md against a real server, with inputs and answers delayed.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { connect, type World as RemoteWorld } from "carom-client";
import { shapes, type Body, type Vec2, type World } from "carom-wasm";
import { CHECKOUT, randomOf, samplesOf, serve } from "./support.js";

interface State {
  pos: Vec2;
  rise: number;
  grounded: boolean;
}

interface Recipe {
  serveInput(world: RemoteWorld, id: number, player: object, input: unknown): Promise<object>;
  loadLevel(dump: Uint8Array, body: Body): Promise<World>;
  Predictor: new (...args: [World, number, State]) => {
    state: State;
    corrections: number;
    press(keys: object): unknown;
    reconcile(answer: unknown): void;
  };
}

const DELAY_TICKS = 6;

test("the recipe is corrected only when the server knows more", async (t) => {
  const file = new URL("prediction-recipe.js", import.meta.url);
  writeFileSync(file, samplesOf(join(CHECKOUT, "docs/prediction.md")));
  const recipe = (await import(file.href)) as Recipe;
  const client = await connect(`127.0.0.1:${await serve(t)}`, { timeout: 60_000 });
  t.after(() => client.close());

  const random = randomOf(1);
  const template = await client.create("level");
  const rock = (_: unknown, id: number): Body => {
    const shape = shapes.box([random(0.5, 2), random(0.1, 0.6)]);
    return { id, pos: [3 * id - 60, 0], angle: random(-0.5, 0.5), shape, static: true };
  };
  const floor: Body = { id: 50, pos: [0, -1], shape: shapes.box([200, 1]), static: true };
  await template.insertMany([...Array.from({ length: 40 }, rock), floor]);

  const start: State = { pos: [0, 4], rise: 0, grounded: false };
  const body: Body = { id: 99, pos: start.pos, shape: shapes.capsule([0, 0], [0, 1], 0.4) };
  const match = await client.create("match", { from: "level" });
  await match.insert(body);
  const player = { state: start };
  const level = await recipe.loadLevel(await template.dump(), body);
  const predictor = new recipe.Predictor(level, body.id, start);

  const answers: string[] = [];
  const hearOldest = () => predictor.reconcile(JSON.parse(answers.shift() ?? ""));
  let [stick, groundedTicks, furthest] = [1, 0, 0];
  for (let tick = 0; tick < 600; tick++) {
    if (tick % 40 === 39) stick = random(-0.6, 1);
    if (tick === 400) {
      assert.equal(predictor.corrections, 0);
      player.state = { ...player.state, rise: 5, grounded: false };
    }
    const input = predictor.press({ stick, jump: random(0, 50) < 1 });
    answers.push(JSON.stringify(await recipe.serveInput(match, body.id, player, input)));
    if (answers.length > DELAY_TICKS) hearOldest();
    groundedTicks += Number(player.state.grounded);
    furthest = Math.max(furthest, Math.abs(player.state.pos[0]));
  }
  assert.deepEqual([predictor.corrections, predictor.state], [1, player.state]);
  assert.ok(groundedTicks > 100 && groundedTicks < 550 && furthest > 4);
});
