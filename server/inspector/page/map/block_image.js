// Draws thousands of small rectangles in one colour. It writes their pixels itself, because each
// call of a canvas's `fillRect` costs as much as some hundred pixels.

export class BlockImage {
  #context;
  #image = new ImageData(1, 1);
  // These repeat the image's own, which are slow to read.
  #bytes = new Uint8Array(4);
  #size = { width: 0, height: 0 };
  /** The opacity of the next rectangles, as on a canvas. */
  globalAlpha = 1;

  constructor() {
    const context = document.createElement("canvas").getContext("2d");
    if (!context) throw new Error("this browser cannot draw on a canvas");
    this.#context = context;
  }

  /**
   * @param {number} width
   * @param {number} height
   * @param {string} colour as #rrggbb
   */
  begin(width, height, colour) {
    if (width !== this.#size.width || height !== this.#size.height) {
      this.#size = { width, height };
      Object.assign(this.#context.canvas, this.#size);
      this.#image = new ImageData(width, height);
      this.#bytes = new Uint8Array(this.#image.data.buffer);
    }
    // Every pixel has the colour, and is transparent until a rectangle raises its alpha.
    this.#bytes.set([1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16)).concat(0));
    const pixels = new Uint32Array(this.#bytes.buffer);
    pixels.fill(pixels[0]);
    return this;
  }

  /**
   * All four are whole numbers.
   * @param {number} left
   * @param {number} top
   * @param {number} width
   * @param {number} height
   */
  fillRect(left, top, width, height) {
    const bytes = this.#bytes, image = this.#size, alpha = (this.globalAlpha * 256) | 0;
    const right = Math.min(left + width, image.width) | 0, first = Math.max(left, 0) | 0;
    const bottom = Math.min(top + height, image.height) | 0;
    for (let y = Math.max(top, 0) | 0; y < bottom; y++) {
      const row = y * image.width;
      for (let at = (row + first) * 4 + 3; at < (row + right) * 4; at += 4)
        bytes[at] += ((255 - bytes[at]) * alpha) >> 8;
    }
  }

  /** @param {CanvasRenderingContext2D} context */
  drawTo(context) {
    this.#context.putImageData(this.#image, 0, 0);
    context.globalAlpha = 1;
    context.imageSmoothingEnabled = false;
    context.drawImage(this.#context.canvas, 0, 0);
    context.imageSmoothingEnabled = true;
  }
}
