import { crc32, deflateSync } from 'node:zlib';

function chunk(type, data) {
  const body = Buffer.concat([Buffer.from(type), data]);
  const [length, sum] = [data.length, crc32(body)].map((number) =>
    Buffer.from(number.toString(16).padStart(8, '0'), 'hex'),
  );
  return Buffer.concat([length, body, sum]);
}

/** A prompt's part: a PNG of one grey, so large that DSH keeps a scaled copy for the model. */
export function photo(grey) {
  const side = 2000;
  const header = Buffer.from([
    side >> 24,
    side >> 16,
    side >> 8,
    side,
    side >> 24,
    side >> 16,
    side >> 8,
    side,
    8,
    0,
    0,
    0,
    0,
  ]);
  const line = Buffer.alloc(side + 1, grey).fill(0, 0, 1);
  const pixels = deflateSync(Buffer.concat(Array(side).fill(line)));
  const png = [
    Buffer.from('89504e470d0a1a0a', 'hex'),
    chunk('IHDR', header),
    chunk('IDAT', pixels),
    chunk('IEND', Buffer.alloc(0)),
  ];
  return { type: 'image', mediaType: 'image/png', data: Buffer.concat(png).toString('base64') };
}
