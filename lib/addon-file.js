// Where the built addon lives. The name lets one tarball carry several platforms.

import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const packageRoot = fileURLToPath(new URL("..", import.meta.url));
export const platform = `${process.platform}-${process.arch}`;
export const addonFile = join(packageRoot, "lib", `tooltime.${platform}.node`);

export const howToBuild =
  "Install Rust 1.91 or later (https://rustup.rs) and a C linker, " +
  "then install pi-tooltime again or run `npm run build` in its folder.";
