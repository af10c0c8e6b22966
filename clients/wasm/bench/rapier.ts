// The level in Rapier's WebAssembly builds, with its character controller.
import R2 from "@dimforge/rapier2d-compat";
import R3 from "@dimforge/rapier3d-compat";
import { CAPSULE, WALK, type Character, type Level } from "./scene.js";

await Promise.all([R2.init(), R3.init()]);

/** A collider's own group in the high half, and those that it meets in the low. */
const [SCENERY, CHARACTER] = [0x0001_ffff, 0x0002_0001];
const GAP = 0.01;

/** The two builds have the same classes, and the 2D one ignores a vector's z. */
const buildFor = (level: Level) => (level.dims === 2 ? (R2 as unknown as typeof R3) : R3);

function sceneryOf(level: Level): R3.ColliderDesc[] {
  const { mesh, boxes } = level;
  const scenery = boxes.map(({ pos: [x, y, z], half, angle }) => {
    const box = buildFor(level).ColliderDesc.cuboid(half[0], half[1], half[2]);
    if (level.dims === 2) (box as unknown as R2.ColliderDesc).setRotation(angle);
    return box.setTranslation(x, y, z);
  });
  return mesh ? [...scenery, R3.ColliderDesc.trimesh(mesh.vertices, mesh.indices)] : scenery;
}

export class RapierWorld {
  readonly #build: typeof R3;
  readonly #world: R3.World;
  readonly #controller: R3.KinematicCharacterController;
  readonly #characters: Character[];
  readonly #colliders: R3.Collider[];
  readonly #events: R3.EventQueue;

  constructor(level: Level, characters: Character[]) {
    const build = (this.#build = buildFor(level));
    const world = (this.#world = new build.World({ x: 0, y: 0, z: 0 }));
    for (const piece of sceneryOf(level)) world.createCollider(piece.setCollisionGroups(SCENERY));
    this.#characters = characters;
    this.#colliders = characters.map(({ x, y, z }) =>
      world.createCollider(
        build.ColliderDesc.capsule(CAPSULE.halfHeight, CAPSULE.radius)
          .setTranslation(x, y, z)
          .setCollisionGroups(CHARACTER)
          .setActiveEvents(build.ActiveEvents.COLLISION_EVENTS)
          .setActiveCollisionTypes(build.ActiveCollisionTypes.FIXED_FIXED),
      ),
    );
    this.#events = new build.EventQueue(true);
    this.#controller = world.createCharacterController(GAP);
    this.#controller.setMaxSlopeClimbAngle(WALK.maxSlope);
    this.#controller.setMinSlopeSlideAngle(WALK.maxSlope);
    this.#controller.enableAutostep(WALK.stepHeight, 0.1, false);
    this.#controller.enableSnapToGround(WALK.snap);
    world.step();
  }

  /** Characters meet only scenery, so this needs no step of the world in between. */
  walk(): void {
    const controller = this.#controller;
    this.#characters.forEach((character, i) => {
      const delta = { x: character.dx, y: character.dy, z: character.dz };
      controller.computeColliderMovement(this.#colliders[i], delta, undefined, CHARACTER);
      const { x, y, z = 0 } = controller.computedMovement() as R2.Vector & { z?: number };
      const grounded = controller.computedGrounded();
      character.arrive(character.x + x, character.y + y, character.z + z, grounded);
      this.#colliders[i].setTranslation(character);
    });
  }

  /** How far a ray goes, in 2D. */
  shoot([x, y]: number[], dir: number[], range: number): number {
    const ray = new this.#build.Ray({ x, y, z: 0 }, { x: dir[0], y: dir[1], z: 0 });
    return (
      this.#world.castRayAndGetNormal(ray, range, true, undefined, CHARACTER)?.timeOfImpact ?? range
    );
  }

  tick(): void {
    this.#world.step(this.#events);
    this.#events.drainCollisionEvents(() => undefined);
  }
}
