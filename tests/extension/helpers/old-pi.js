// Loads Tooltime with the events of an old Pi: they lack the fields that PI_LACKS names.

import tooltime from "../../../extension/tooltime/index.js";

const lacking = process.env.PI_LACKS.split(",");
const aged = (event) => Object.fromEntries(Object.entries(event).filter(([key]) => !lacking.includes(key)));

export default (pi) =>
  tooltime({ ...pi, on: (name, handler) => pi.on(name, (event, ctx) => handler(aged(event), ctx)) });
