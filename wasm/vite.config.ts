import { defineConfig } from "vite";

export default defineConfig({
  root: "page",
  // Relative addresses let the page work under any path of any static host.
  base: "./",
  build: {
    outDir: "../dist",
    emptyOutDir: true,
    target: "baseline-widely-available",
    // The script is one piece on purpose: a part that loaded later would be missing offline.
    chunkSizeWarningLimit: 1_000,
  },
  worker: { format: "es" },
});
