(define-model mate
  (define-chunks come coming)
  (p obey
     =inbox> message come x =x y =y
     ==>
     +body> isa move x =x y =y
     +signal> isa say message coming))
