// The server has three.js beside the page's files. This gives tsc the types of the same version.
export * from "three";
