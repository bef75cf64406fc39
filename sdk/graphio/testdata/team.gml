# Who calls whom
Creator "graphodds"
graph [
  node [ id 0 label "Ada" graphics [ x 1.0 y -2.0 ] ]
  node [ id 1 label "Bo" ]
  node [ id 2 label "Cy Li" ]
  node [ id 3 label "Zo&euml;" ]
  edge [ source 0 target 1 value 2 label "7" ]
  edge [ source 1 target 2 value 1.5 ]
  edge [ source 2 target 3 value 1.2e3 ]
  edge [ source 0 target 2 value 3 ]
]
