import js from "@eslint/js";

export default [
  js.configs.recommended,
  {
    // The files become one script, so they share their top-level names. tsc checks those.
    files: ["*.js"],
    languageOptions: { sourceType: "script" },
    rules: { "no-undef": "off", "no-unused-vars": ["error", { vars: "local" }], eqeqeq: "error", "prefer-const": "error" },
  },
];
