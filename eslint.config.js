import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["dist", "target"] },
  js.configs.recommended,
  { files: ["assets/*.js"], languageOptions: { globals: globals.browser } },
  // Tests and benchmarks run in Node and send functions into the page.
  { ignores: ["assets"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
