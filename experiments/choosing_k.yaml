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
  - Which measurement would you lose almost entirely by keeping one component?
  - Why does parallel analysis set a higher bar for PC1 than Kaiser's rule does?
  - How many would you keep to tell the species apart, and how many to rebuild the measurements?
