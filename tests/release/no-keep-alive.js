// Wine 8 refuses the socket options of TCP keep-alive, and Node then drops the connection.

import { Socket } from "node:net";

const { connect } = Socket.prototype;
Socket.prototype.setKeepAlive = function () {
  return this;
};
Socket.prototype.connect = function (...args) {
  const keepAlive = Object.getOwnPropertySymbols(this).find(
    ({ description }) => description === "kSetKeepAlive",
  );
  this[keepAlive] = false;
  return connect.apply(this, args);
};
