title: How many components to keep
about: >
  There is no one answer, and the usual rules disagree even on the irises. Kaiser's rule and
  parallel analysis ask whether a component stands out from noise. The cumulative share asks how
  much you are willing to lose, and cross-validation asks what helps to predict. The second
  eigenvalue is just short of Kaiser's line, so look at the biplot before you discard it.

data: iris
scale: true
show: [how_many, scree, biplot]

expect:
  checks:
    - {table: how_many, where: {rule: [Kaiser, parallel analysis]}, column: keeps, equals: 1}
    - {table: how_many, where: {rule: cumulative share}, column: keeps, equals: 2}
    - {table: scree, where: {component: 2}, column: eigenvalue, near: 0.914030, within: 1e-6}

questions:
  - text: >-
      Which measurement would you mostly lose by keeping one component?
    answer: >-
      You would lose the sepal's width. Its correlation with PC1 is −0.46, so PC1 keeps only 21% of
      its variance, and at least 79% of each of the others'.
  - text: >-
      Why does parallel analysis set a higher bar for PC1 than Kaiser's rule does?
    answer: >-
      Kaiser's bar of 1 is what each eigenvalue of pure noise would be with endless rows. In a
      sample, chance correlations push the largest above 1. With 150 rows of 4 variables it passes
      1.29 in one table out of twenty, so that is the bar.
  - text: >-
      How many would you keep to tell the species apart, and how many to rebuild the measurements?
    answer: >-
      One does most of the work of telling them apart, as the species lie in order along PC1. To
      rebuild the measurements you would keep two, which hold 96% of the variance, where one holds
      73%.
  - text: >-
      Do the rules agree any better on 13 measurements of wines? Run
      `pca-lab run choosing_k --set data=wine --set "expect={}"`.
    answer: >-
      Four of them keep 3, and the cumulative share keeps 8. The later components are each too small
      to stand out from noise, but together they hold a third of the variance.
