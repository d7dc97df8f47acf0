import * as tf from '@tensorflow/tfjs-core';

const IMAGE = [96, 96, 3];

/** The start of a network like MobileNet, on the current backend. Its weights are seeded, and have not been trained. */
export function createModel() {
  let seed = 1;
  const weights = (...shape) => tf.randomNormal(shape, 0, 0.3, 'float32', seed++);
  const stem = weights(3, 3, 3, 8);
  const blocks = [[8, 16], [16, 24], [24, 32]].map(([from, to]) => [weights(3, 3, from, 1), weights(1, 1, from, to), weights(to)]);
  const classes = weights(32, 10);

  return {
    createImages: (count) => weights(count, ...IMAGE),
    predict: (images) => tf.tidy(() => {
      let x = tf.relu6(tf.conv2d(images, stem, 2, 'same'));
      for (const [depthwise, pointwise, bias] of blocks) {
        x = tf.relu6(tf.depthwiseConv2d(x, depthwise, 1, 'same'));
        x = tf.relu6(tf.add(tf.conv2d(x, pointwise, 1, 'same'), bias));
        x = tf.maxPool(x, 3, 2, 'same');
      }
      return tf.matMul(tf.mean(x, [1, 2]), classes);
    }),
  };
}
