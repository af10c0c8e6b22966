// A two-storey keep on a hill, with a body of each 3D shape. y is up, and floors are at 0 and 4.

export const Layer = { level: 1, player: 2, prop: 4, trigger: 8 };
export const [GROUND, KEEP, RUIN] = [1000, 1001, 1002];

export const capsule = (id, pos, keys) => ({
  id,
  pos,
  shape: { type: "capsule", a: [0, -0.5, 0], b: [0, 0.5, 0], radius: 0.4 },
  layer: Layer.player,
  ...keys,
});

const BOX_FACES = [
  [0, 4, 6, 2],
  [1, 3, 7, 5],
  [0, 1, 5, 4],
  [2, 6, 7, 3],
  [0, 2, 3, 1],
  [4, 5, 7, 6],
];

/** One mesh of boxes, each given as its least corner, its greatest, and its material. */
function meshOf(boxes) {
  const mesh = { type: "mesh", vertices: [], indices: [], materials: [] };
  boxes.forEach(([low, high, material], n) => {
    for (let corner = 0; corner < 8; corner++) {
      mesh.vertices.push(...[0, 1, 2].map((axis) => ((corner >> axis) & 1 ? high : low)[axis]));
    }
    for (const [a, b, c, d] of BOX_FACES) {
      mesh.indices.push(...[a, b, c, a, c, d].map((corner) => 8 * n + corner));
      mesh.materials.push(material, material);
    }
  });
  return mesh;
}

export const Material = { stone: 0, wood: 1 };

function keep() {
  const { stone, wood } = Material;
  const steps = Array.from({ length: 10 }, (_, i) => [
    [-7.5, 0, 4.4 - 0.64 * i],
    [-5.5, 0.4 * (i + 1), 5.04 - 0.64 * i],
    stone,
  ]);
  return meshOf([
    [[-8, -1, -6], [8, 0, 6], stone],
    [[-8, 0, -6], [8, 7.5, -5.5], stone],
    [[-8, 0, -5.5], [-7.5, 7.5, 6], stone],
    [[7.5, 0, -5.5], [8, 7.5, -3], stone],
    [[7.5, 0, -3], [8, 1.2, 6], stone],
    [[-7.5, 0, 5.5], [-1.5, 1.2, 6], stone],
    [[1.5, 0, 5.5], [7.5, 1.2, 6], stone],
    [[-7.5, 3.7, -5.5], [7.5, 4, -1.4], wood],
    [[-8, 7.5, -6], [8, 8, 6], wood],
    ...steps,
  ]);
}

function hill() {
  const size = [41, 33];
  const [heights, materials] = [[], []];
  for (let z = 0; z < size[1]; z++) {
    for (let x = 0; x < size[0]; x++) {
      const wild = Math.min(Math.max(Math.hypot((x - 20) / 13, (z - 16) / 11) - 1, 0), 1);
      heights.push(wild * (2.2 * Math.sin(x / 3.1) * Math.cos(z / 2.7) + (16 - z) / 5));
      if (x < 40 && z < 32) materials.push(z > 20 && Math.abs(x - 19.5) < 1 ? 1 : 2);
    }
  }
  return { type: "heightfield", size, cell: [1, 1], heights, materials };
}

function ruin() {
  const size = [3, 5, 8];
  const cells = Array.from({ length: size[0] * size[1] * size[2] }, (_, n) => {
    const [x, y, z] = [n % 3, Math.floor(n / 3) % 5, Math.floor(n / 15)];
    return y <= 4 - 1.5 * x - Math.abs(z - 2) * 0.7 ? 3 + ((y + (z >> 1)) % 2) : 0;
  });
  return { type: "tiles", size, cell: [0.8, 0.8, 0.8], cells };
}

export function level() {
  const pillar = { type: "cylinder", a: [0, 0, 0], b: [0, 3.7, 0], radius: 0.35 };
  const points = Array.from({ length: 14 }, (_, i) => [
    Math.sin(i * 2.4),
    Math.cos(i * 1.3),
    Math.sin(i * 4.1),
  ]);
  const rock = { type: "hull", points };
  return [
    { id: GROUND, shape: hill(), pos: [-20, -0.3, -16] },
    { id: KEEP, shape: keep() },
    { id: RUIN, shape: ruin(), pos: [9.5, -0.3, -2] },
    ...[-4, 0, 4].map((x, i) => ({ id: 1010 + i, shape: pillar, pos: [x, 0, -1.9] })),
    { id: 1020, shape: rock, pos: [-10.5, 0, 6], scale: [1.6, 1.2, 1] },
    { id: 1021, shape: rock, pos: [5, 0, 8.5], scale: [-1.2, 0.8, 1] },
  ].map((body) => ({ ...body, static: true }));
}
