// Pi's real terminal interface, under a tmux server of its own.

import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { waitUntil } from "./pi.js";

const TMUX_CONFIG = `
set -g status off
set -g history-limit 50000
set -g remain-on-exit on
set -s escape-time 0
set -s extended-keys on
`;
let serial = 0;

/**
 * Starts Pi in a terminal and waits until it takes input. The default mode is `regular`, because there a
 * line that is too wide crashes Pi, and the whole transcript is in the scrollback. With a
 * `subcommand` such as `config`, it runs that instead and does not wait.
 *
 * @param {import("./pi.js").Launch & {width?: number, height?: number, tuiMode?: "regular" | "fullscreen", subcommand?: string}} [options]
 */
export async function startTui(scratch, options = {}) {
  if (process.platform === "win32") scratch.skip("Windows has no tmux.");
  const { width = 100, height = 40, tuiMode = "regular", subcommand, args = [], ...launch } = options;
  const lead = subcommand ? [subcommand] : ["--tui-mode", tuiMode];
  const { argv, cwd, env } = scratch.command({ ...launch, args: [...lead, ...args] });
  const server = ["-u", "-S", join(scratch.root, `tmux-${++serial}`)];
  const tmux = (...words) => execFileSync("tmux", [...server, ...words], { env, encoding: "utf8" });
  const paneFact = (name) => tmux("display-message", "-p", `#{${name}}`).trim();

  const size = ["-x", String(width), "-y", String(height)];
  tmux("-f", scratch.write("tmux.conf", TMUX_CONFIG), "new-session", "-d", ...size, "-c", cwd, ...argv);
  const pid = Number(paneFact("pane_pid"));

  const tui = {
    pid,
    isRunning: () => paneFact("pane_dead") === "0",
    /** The scrollback and the screen; with `styled`, colour codes too. */
    capture: ({ styled = false } = {}) => tmux("capture-pane", "-p", "-S", "-", ...(styled ? ["-e"] : [])),
    type: (text) => void tmux("send-keys", "-l", "--", text),
    /** Presses keys by their tmux names: `Enter`, `Escape`, `Down`, `C-o`. */
    keys: (...names) => void tmux("send-keys", ...names),
    /** Types a prompt or slash command and sends it. The space closes Pi's completion list. */
    submit(text) {
      tui.type(`${text} `);
      tui.keys("Enter");
    },
    resize: (columns, rows = height) => void tmux("resize-window", "-x", String(columns), "-y", String(rows)),
    /** Waits until the capture holds this text, matches this pattern or passes this test, and returns it. */
    waitFor(wanted) {
      const matches = (screen) => {
        if (typeof wanted === "function") return wanted(screen);
        return typeof wanted === "string" ? screen.includes(wanted) : wanted.test(screen);
      };
      const describe = () => `${wanted} on this screen:\n${tui.capture()}`;
      return waitUntil(() => {
        const screen = tui.capture();
        if (matches(screen)) return screen;
        if (!tui.isRunning()) throw new Error(`Pi exited before showing ${describe()}`);
      }, describe);
    },
    /** Quits as a user does. */
    async stop() {
      tui.submit("/quit");
      await waitUntil(() => !tui.isRunning());
    },
  };
  scratch.onCleanUp(() => {
    if (tui.isRunning()) process.kill(pid, "SIGKILL");
    tmux("kill-server");
  });

  // Pi titles the terminal once it has bound its extensions and handles submitted text.
  if (!subcommand) await tui.waitFor(() => paneFact("pane_title").includes("π"));
  return tui;
}
