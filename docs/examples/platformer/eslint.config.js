import shared from "../../../clients/node/eslint.config.js";

export default [
  ...shared,
  // Each of Carom's two packages has its own copy of BatchOperations, and either will do.
  { rules: { "@typescript-eslint/no-unsafe-class-instance-assignment": "off" } },
];
