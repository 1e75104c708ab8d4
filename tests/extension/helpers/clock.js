// An extension whose hook seems to hold a call up for minutes, by moving both of the process's clocks on.

export default function clock(pi) {
  let aheadMs = 0;
  const [monotonic, wall] = [performance.now.bind(performance), Date.now];
  performance.now = () => monotonic() + aheadMs;
  globalThis.Date = class extends Date {
    constructor(...given) {
      super(...(given.length > 0 ? given : [Date.now()]));
    }

    static now() {
      return wall() + aheadMs;
    }
  };
  pi.on("tool_call", ({ input }) => {
    if (input.command?.includes("# held up")) aheadMs += 240_000;
  });
}
