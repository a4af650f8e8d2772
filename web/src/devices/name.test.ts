import assert from "node:assert/strict";
import { test } from "node:test";
import { deviceName } from "./name.ts";

const IPHONE = "(iPhone; CPU iPhone OS 18_1 like Mac OS X) AppleWebKit/605.1.15";
const MAC = "(Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/605.1.15 Version/18.1 Safari/605.1.15";

test("a device is named by its browser and system", () => {
  for (const [name, userAgent, maxTouchPoints, standalone] of [
    ["Safari on iPhone", `${IPHONE} Version/18.1 Mobile/15E148 Safari/604.1`, 5, false],
    ["Chrome on iPhone", `${IPHONE} CriOS/131.0 Mobile/15E148 Safari/604.1`, 5, false],
    ["App on iPhone", `${IPHONE} Mobile/15E148`, 5, true],
    ["Safari on Mac", MAC, 0, false],
    ["Safari on iPad", MAC, 5, false],
    ["Chrome on Android", "(Linux; Android 10; K) AppleWebKit/537.36 Chrome/131.0 Mobile Safari/537.36", 5, false],
    ["Edge on Windows", "(Windows NT 10.0) AppleWebKit/537.36 Chrome/131.0 Safari/537.36 Edg/131.0", 0, false],
    ["Browser", "", 0, false],
  ] as const) {
    assert.equal(deviceName({ userAgent, maxTouchPoints, standalone }), name);
  }
});
