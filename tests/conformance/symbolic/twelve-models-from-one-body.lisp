;;; Twelve models from one body run untraced, part ways, and then show the order of their simultaneous events.
(clear-all)

(defun name-of (number) (intern (format nil "M~d" number)))

(defparameter *body*
  '((sgp :v nil :esc t :ans 0.2 :egs 0.3 :lf 0.01 :rt -10 :trace-detail low :style-warnings nil)
    (chunk-type link from to)
    (chunk-type walk step at count)
    (define-chunks (ask) (wait))
    (add-dm (a isa link from 0 to 1) (b isa link from 1 to 0) (c isa link from 0 to 0))
    (goal-focus (isa walk step ask at 0 count 0))
    (p ask =goal> step ask at =here ==> =goal> step wait +retrieval> from =here)
    (p dawdle =goal> step ask ==> =goal> step ask)
    (p move =goal> step wait count =count =retrieval> to =there !bind! =more (+ =count 1)
       ==> =goal> step ask at =there count =more +imaginal> at =there)))

(defun show-counts ()
  (dotimes (number 12)
    (with-model-eval (name-of number)
      (format t "~a counted ~d after ~d draws~%"
              (current-model) (buffer-slot-value 'goal 'count) (second (first (no-output (sgp :seed))))))))

(dotimes (number 12)
  (define-model-fct (name-of number) (cons `(sgp :seed (,(1+ number) 0)) *body*)))

(with-model m1 (pdisable dawdle))
(with-model m2 (p dawdle =goal> step wait count 3 ==> =goal> count 1000))
(with-model m3 (spp dawdle :at 1.5))
(with-model m4 (spp ask :at 0.7))
(run 20)
(show-counts)

(dotimes (number 12) (with-model-eval (name-of number) (sgp :v t)))
(run 0.2)
