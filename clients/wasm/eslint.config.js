import shared from "../node/eslint.config.js";

export default [{ ignores: ["embed.js"] }, ...shared];
