export { default } from "../../../clients/node/eslint.config.js";
