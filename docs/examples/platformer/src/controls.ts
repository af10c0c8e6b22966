import type { Vec2 } from "carom-wasm";
import { HEIGHT, WIDTH } from "./level.js";
import type { Input } from "./rules.js";

/** Gives a function that reads the keys and the pointer, for a miner at some place. */
export function watchControls(canvas: HTMLElement): (from: Vec2) => Omit<Input, "number" | "seen"> {
  const held = new Set<string>();
  // A tap that is over before the next step still counts.
  const tapped = new Set<string>();
  function press(name: string): void {
    held.add(name);
    tapped.add(name);
  }
  let pointer: Vec2 = [WIDTH, HEIGHT / 2];

  addEventListener("keydown", ({ code }) => press(code));
  addEventListener("keyup", ({ code }) => held.delete(code));
  addEventListener("mousedown", ({ button }) => press(`Mouse${button}`));
  addEventListener("mouseup", ({ button }) => held.delete(`Mouse${button}`));
  addEventListener("blur", () => held.clear());
  addEventListener("contextmenu", (event) => event.preventDefault());
  addEventListener("mousemove", ({ clientX, clientY }) => {
    const { x, y, width, height } = canvas.getBoundingClientRect();
    pointer = [((clientX - x) / width) * WIDTH, ((clientY - y) / height) * HEIGHT];
  });

  return ([x, y]) => {
    const down = [...held, ...tapped];
    const any = (...names: string[]): boolean => names.some((name) => down.includes(name));
    const angle = Math.atan2(pointer[1] - y, pointer[0] - x);
    tapped.clear();
    return {
      stick: Number(any("KeyD", "ArrowRight")) - Number(any("KeyA", "ArrowLeft")),
      jump: any("KeyW", "ArrowUp", "Space"),
      drop: any("KeyS", "ArrowDown"),
      dig: any("KeyE", "Mouse2"),
      shoot: any("Mouse0"),
      aim: [Math.cos(angle), Math.sin(angle)],
    };
  };
}
