;;; Stands, and radios where it first sees a stranger. It makes one report and no more.

(clear-all)

(define-model spotter
  (sgp :esc t)

  (chunk-type spotter reported)
  (goal-focus (isa spotter))

  (p notice-stranger
     =goal> reported nil
     ?visual> unknown t
     ?visual-location> - buffer full
     ==>
     +visual-location> relation unknown up t)

  (p report
     =goal> reported nil
     =visual-location> name =who relation unknown x =x y =y
     ==>
     =goal> reported =who
     +signal> isa radio message sighting about =who x =x y =y))
