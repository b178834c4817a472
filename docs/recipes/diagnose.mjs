// node diagnose.mjs ASSET TIMESTAMP FILE: Node 18 or later, with no packages.
import { readFileSync } from "node:fs";

async function diagnose(asset, timestamp, samples) {
  const response = await fetch(`${process.env.SLGPN_URL}/diagnose`, {
    method: "POST",
    headers: {
      Authorization: `Bearer ${process.env.SLGPN_API_KEY}`,
      "Content-Type": "application/json",
    },
    // An OPC UA client gives a Float32Array, which JSON would write as {"0": ..., "1": ...}.
    body: JSON.stringify({ asset, timestamp, signal: Array.from(samples) }),
    signal: AbortSignal.timeout(60_000),
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.detail);
  return answer;
}

// The file stands in for the samples of an array tag.
const [asset, timestamp, file] = process.argv.slice(2);
const samples = new Float32Array(Uint8Array.from(readFileSync(file)).buffer);
console.log(JSON.stringify(await diagnose(asset, timestamp, samples)));
