title: The best low-rank copy of the digits
about: >
  Keep k scores for each picture, and rebuild it from them. Eckart and Young's theorem says that
  no other k directions give a closer copy, and that the error is exactly the sum of the
  eigenvalues left out. So the spectrum tells you the cost of compressing before you try it.


  Throwing components away can even improve a picture. Noise is spread over all the directions and
  handwriting over a few, so the best copy of a noisy digit keeps some components but not all.

data: digits
show:
  - low_rank
  - {name: images, ranks: [2, 5, 10, 20, 40]}
  - {name: images, ranks: [2, 5, 15, 40, 64], noise: 5, title: Noisy images rebuilt from a few components}

expect:
  checks:
    - {table: low_rank, column: difference, near: 0, within: 1e-9}
    - {table: low_rank, where: {k: [1, 2, 5, 10, 20, 40]}, column: margin, above: 1}
    - {table: images, where: {image: k = 40}, column: error, below: 0.5}
    - {table: images_2, where: {image: [with noise, k = 64]}, column: error, above: 4.9}
    - {table: images_2, where: {image: [k = 2, k = 5, k = 40]}, column: error, above: 3.2}
    - {table: images_2, where: {image: k = 15}, column: error, below: 3.2}

questions:
  - text: >-
      How many numbers does the copy with $k = 10$ store, counting the mean and the components?
    answer: >-
      It stores 10 scores for each of 1,797 pictures, 10 components of 64 pixels, and the 64 means:
      17,970 + 640 + 64 = 18,674. That is 16% of the original 115,008.
  - text: >-
      The error reaches zero before $k$ reaches the number of pixels. What does that say about some
      pixels?
    answer: >-
      Some pixels add no variance of their own. Three of the 64 are blank in every picture, so 61
      components rebuild the table exactly.
  - text: >-
      Would the best $k$ rise or fall with more noise? Double the noise with `pca-lab run low_rank
      --set "show=[{name: images, ranks: [2, 5, 15, 40], noise: 10}]" --set "expect={}"`.
    answer: >-
      It falls. A component is worth keeping only while the handwriting's variance along it exceeds
      the noise's, and fewer components pass a higher bar. With a noise of 5, keeping 15 beats
      keeping 5. With a noise of 10, it is the other way round.
