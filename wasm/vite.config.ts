import { defineConfig } from "vite";

export default defineConfig({
  root: "page",
  // Relative addresses let the page work under any path of any static host.
  base: "./",
  build: { outDir: "../dist", emptyOutDir: true, target: "baseline-widely-available" },
  worker: { format: "es" },
});
