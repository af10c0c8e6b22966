export * from "three/examples/jsm/math/ConvexHull";
