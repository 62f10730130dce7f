import next from "eslint-config-next";
import typescript from "eslint-config-next/typescript";

const config = [
  { ignores: ["out", ".next", "next-env.d.ts", "src/api/schema.ts"] },
  ...next,
  ...typescript,
  {
    rules: {
      // Session text must stay text.
      "react/no-danger": "error",
      // This one only matters to the React Compiler, which is off.
      "react-hooks/incompatible-library": "off",
    },
  },
];

export default config;
