import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target/", "tools/pages/generated/", "**/.venv/", "editors/vscode/out/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "prefer-const": "error", "no-var": "error" } },
  {
    files: ["tools/pages/player/*.js"],
    languageOptions: { globals: globals.browser },
    rules: {
      // Users' text must reach the page as text.
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property })),
      ],
    },
  },
  { files: ["editors/vscode/*.cjs"], languageOptions: { globals: globals.node } },
  {
    files: ["tests/**/*.js", "tools/pages/*.js"],
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
  },
];
