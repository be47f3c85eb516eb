;; The tracker moves a slot of the goal towards the value that pays.
(require-extra "tracker")
(define-model gambler
  (sgp :v nil :seed (6 0) :dat 0.4)
  (chunk-type game stake gain)
  (define-chunks stake gain)
  (p begin ?goal> buffer empty
   ==> +goal> +imaginal> +tracker> control-slot stake good-slot gain min 1 max 6 control-count 6 delay 2 temp 0.5)
  (p play =goal> stake =stake =imaginal> ==> !bind! =gain (- 4 (abs (- =stake 4))) =imaginal> gain =gain))
(run 40)
(sgp :v t)
(print-tracker-stats)
