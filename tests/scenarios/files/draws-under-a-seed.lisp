(define-model m
  (sgp :seed (5 0))
  (chunk-type g l a)
  (goal-focus-fct (car (define-chunks-fct `((a ,(act-r-random 1.0))))))
  (p draw =goal> l nil ==> !bind! =l (progn (sgp :seed (6 0)) (act-r-random 1.0)) =goal> l =l))
