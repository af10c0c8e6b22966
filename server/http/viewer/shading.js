// How solids and specks look in 3D. One draw call takes all the bodies that have the same model.
import { Kind, hueOf, kindOf } from "./palette.js";
import * as THREE from "./three/build/three.module.js";

/** For a shape's materials, in turn. They are muted, so that what moves stands out. */
const PAINTS = ["#98a6bd", "#b98f68", "#55806f", "#a98a94", "#7f86b8", "#b3a877", "#6c9fae"];

/** What every material reads. */
export const uniforms = {
  up: { value: new THREE.Vector3(0, 1, 0) },
  cut: { value: 0 },
  paints: { value: PAINTS.map((name) => new THREE.Color(name)) },
  /** The halves of the picked body's id, since a float cannot hold it whole. */
  picked: { value: new THREE.Vector2(-1, -1) },
  /** A plane is drawn around the centre as far as the reach. */
  planeCentre: { value: new THREE.Vector3() },
  planeReach: { value: 1 },
  /** Of the lines that are ruled on the level. */
  spacing: { value: 1 },
  /** World units to a device pixel, one unit from the eye. */
  pixel: { value: 1 },
};

/** For each kind: saturation, lightness and opacity. */
const LOOKS = {
  [Kind.moving]: [0.75, 0.6, 1],
  [Kind.static]: [0.2, 0.5, 1],
  [Kind.sensor]: [0.75, 0.7, 0.13],
  [Kind.fast]: [1, 0.7, 1],
};

/** Red, green, blue and opacity, by style. */
export const TINTS = Array.from({ length: 256 }, (_, style) => {
  const [saturation, lightness, opacity] = LOOKS[kindOf(style)];
  const { r, g, b } = new THREE.Color().setHSL(hueOf(style & 31) / 360, saturation, lightness);
  return [r, g, b, opacity];
});

const VARYINGS = `
  uniform vec3 up, planeCentre;
  uniform float cut, planeReach, spacing;
  varying vec3 place, roundNormal;
  varying vec4 colour;
  varying float handedness, hatched;`;

const SOLID_VERTEX = `${VARYINGS}
  uniform vec2 picked;
  attribute vec3 axisX, axisY, axisZ, origin, stretchAndId;
  attribute vec4 tint;
  attribute float oneWay;
  #ifdef MATERIALS
    attribute float material;
    uniform vec3 paints[${PAINTS.length}];
  #endif
  void main() {
    mat3 axes = mat3(axisX, axisY, axisZ);
    vec3 local = position;
    vec3 centre = origin;
    #ifdef ROUND
      local.y -= sign(position.y);
      roundNormal = axes * local;
      local.y += sign(position.y) * stretchAndId.x;
    #endif
    #ifdef PLANE
      vec3 facing = normalize(axisY);
      centre = planeCentre - facing * dot(planeCentre - origin, facing);
      local *= planeReach / length(axisX);
    #endif
    place = centre + axes * local;
    handedness = dot(cross(axisX, axisY), axisZ) < 0.0 ? -1.0 : 1.0;
    colour = tint;
    hatched = oneWay;
    #ifdef MATERIALS
      if (fract(material) > 0.0) hatched = 1.0;
      vec3 paint = paints[int(mod(floor(material) + 0.5, ${PAINTS.length}.0))];
      if (material >= 0.0) colour.rgb = mix(colour.rgb, paint, 0.8);
    #endif
    if (stretchAndId.yz == picked) colour = mix(colour, vec4(1.0, 1.0, 1.0, colour.a), 0.5);
    gl_Position = projectionMatrix * viewMatrix * vec4(place, 1.0);
  }`;

const SOLID_FRAGMENT = `${VARYINGS}
  void main() {
    vec3 footprint = fwidth(place);
    vec3 normal = normalize(cross(dFdx(place), dFdy(place)));
    float height = dot(place, up);
    #ifdef LEVEL
      if (height > cut) discard;
    #endif
    #ifdef EDGES
      gl_FragColor = vec4(mix(colour.rgb, vec3(1.0), 0.35), 0.55);
    #else
      if (hatched > 0.5 && mod(gl_FragCoord.x + gl_FragCoord.y, 8.0) < 3.5) discard;
      #ifdef ROUND
        normal = normalize(roundNormal);
      #endif
      vec3 sun = up.y > 0.5 ? vec3(0.48, 0.84, 0.24) : vec3(0.48, -0.24, 0.84);
      float sky = 0.5 + 0.5 * dot(normal, up);
      float headlight = abs(dot(normal, normalize(cameraPosition - place)));
      vec3 lit = colour.rgb * (0.16 + 0.26 * sky + 0.42 * max(dot(normal, sun), 0.0) + 0.24 * headlight);
      float opacity = colour.a;
      #ifdef LEVEL
        vec3 gaps = abs(fract(place / spacing - 0.5) - 0.5) * spacing / max(footprint, 1e-9);
        vec3 fading = clamp(spacing / max(footprint, 1e-9) / 12.0 - 0.3, 0.0, 1.0);
        vec3 lines = (1.0 - min(gaps, 1.0)) * step(abs(normal), vec3(0.95)) * fading;
        lit *= 0.86 - 0.14 * max(lines.x, max(lines.y, lines.z));
        #ifdef CLOSED
          if (gl_FrontFacing != (handedness > 0.0)) lit = colour.rgb * 0.3;
        #endif
        if (cut - height < 2.0 * dot(footprint, up)) lit = vec3(1.0, 0.78, 0.34);
      #endif
      #ifdef PLANE
        opacity *= 0.6 * smoothstep(1.0, 0.4, distance(place, planeCentre) / planeReach);
      #endif
      gl_FragColor = vec4(lit, opacity);
    #endif
  }`;

/** @typedef {Partial<Record<"LEVEL" | "ROUND" | "PLANE" | "CLOSED" | "MATERIALS" | "EDGES" | "SENSOR", boolean>>} Traits */

/** @type {Map<string, THREE.ShaderMaterial>} */
const materials = new Map();

/** @param {Traits} traits */
export function solidMaterial(traits) {
  const key = JSON.stringify(traits);
  const transparent = Boolean(traits.SENSOR || traits.EDGES || traits.PLANE);
  const material =
    materials.get(key) ??
    new THREE.ShaderMaterial({
      uniforms,
      defines: traits,
      vertexShader: SOLID_VERTEX,
      fragmentShader: SOLID_FRAGMENT,
      extensions: { derivatives: true },
      side: THREE.DoubleSide,
      transparent,
      depthWrite: !transparent,
      // Faces give way to their own edges, and to the marks that lie on them.
      polygonOffset: true,
      polygonOffsetFactor: traits.PLANE ? 2 : 1,
      polygonOffsetUnits: traits.PLANE ? 4 : 1,
    });
  materials.set(key, material);
  return material;
}

/** A round dot. One with a radius of 0 is a mark, which has a size of its own and sits in front. */
export const speckMaterial = new THREE.ShaderMaterial({
  uniforms,
  vertexShader: `
    uniform vec3 up;
    uniform float cut, pixel;
    attribute vec4 tintAndRadius;
    varying vec3 colour;
    void main() {
      float radius = tintAndRadius.w;
      vec4 seen = viewMatrix * vec4(position, 1.0);
      colour = tintAndRadius.rgb;
      gl_PointSize = radius > 0.0 ? clamp(2.0 * radius / (-seen.z * pixel), 2.0, 32.0) : 6.0;
      if (radius == 0.0) seen.xyz *= 1.0 - 6.0 * pixel;
      gl_Position = dot(position, up) - radius > cut ? vec4(2, 2, 2, 1) : projectionMatrix * seen;
    }`,
  fragmentShader: `
    varying vec3 colour;
    void main() {
      float away = 2.0 * distance(gl_PointCoord, vec2(0.5));
      if (away > 1.0) discard;
      gl_FragColor = vec4(colour * (1.0 - 0.35 * away * away), 1.0);
    }`,
});
