// Lab in one process.

import * as lab from "pi-tooltime/lab";
import { benchReading } from "./in-process.js";

await benchReading(lab, "Lab's ", 2.5, 2.5);
