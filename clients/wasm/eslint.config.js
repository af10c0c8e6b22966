export { default } from "../node/eslint.config.js";
